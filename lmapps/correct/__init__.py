"""The corrector that the applications share: propose candidates, judge them, and choose."""
