"""What a pull request does to the changes and specs, for its reviewer."""
