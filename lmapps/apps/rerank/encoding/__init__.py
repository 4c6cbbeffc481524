"""From hypotheses to ids, doing the work for their many shared words only once."""
