"""Following the tutorials as their reader does, to check or refresh what they show."""
