"""Source code: its languages, its functions and their documentation."""
