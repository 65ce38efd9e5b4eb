"""The installed packages and standard libraries, found by reading files and running nothing."""
