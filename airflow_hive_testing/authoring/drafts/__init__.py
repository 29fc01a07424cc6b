"""Write a new case for a script: one to fill in, or one recorded from real tables."""
