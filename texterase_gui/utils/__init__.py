"""General-purpose helpers. They import neither `photo` nor `marks`."""
