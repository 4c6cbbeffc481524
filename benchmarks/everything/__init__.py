"""Every command and public call, timed at three sizes."""
