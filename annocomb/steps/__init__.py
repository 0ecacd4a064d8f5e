"""Each corpus job from start to finish: what to map, add up, fit and write."""
