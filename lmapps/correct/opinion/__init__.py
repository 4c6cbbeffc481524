"""A transformer's second opinion on the places that the judge is unsure of."""
