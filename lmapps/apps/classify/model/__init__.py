"""The models behind the estimator, and how they are fitted."""
