"""Make one model of several."""
