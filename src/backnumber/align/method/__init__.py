"""The telop classifier and the shipped coefficients, at the paths that the manual documents."""
