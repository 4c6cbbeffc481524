"""Count n-grams: in memory, in shards on disk, or on a cluster."""
