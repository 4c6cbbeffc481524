"""Files of records, read and written a batch at a time."""
