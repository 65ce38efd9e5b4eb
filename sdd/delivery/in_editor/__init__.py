"""Work that an editor's agent does in the user's own checkout, under delivery's rules."""
