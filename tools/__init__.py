"""Programs that keep the manual up to date. They are not part of the installed package."""
