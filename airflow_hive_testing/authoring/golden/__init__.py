"""Rewrite expected rows in the form that they have, changing as little as will do."""
