"""Help with writing cases, and with finding out how good they are."""
