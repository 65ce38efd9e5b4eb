"""Running commands in a throwaway copy of the project, inside a sandbox."""
