"""The stacked trainer and its metrics. Internal: `dglsize.train` is the way in."""
