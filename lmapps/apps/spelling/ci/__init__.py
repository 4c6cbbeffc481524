"""What a CI run needs: only the new findings, in formats that code hosts read."""
