"""What a team lays down: the spelling of one country, and corrections of its own."""
