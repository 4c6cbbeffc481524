"""An n-gram model for each of many classes: counted, smoothed and scored all at once."""
