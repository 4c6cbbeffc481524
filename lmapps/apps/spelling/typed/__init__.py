"""The profile for typed text: what is protected, the project's evidence, and rules."""
