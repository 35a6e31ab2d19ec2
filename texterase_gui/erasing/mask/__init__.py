"""Determines which pixels an erase may change: mark groups, their distance maps, and the extent of ringing."""
