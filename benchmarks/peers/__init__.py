"""Other programs at their best settings. The scripts import no lmapps, as they are timed whole."""
