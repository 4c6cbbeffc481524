"""Keep n-grams in a trie, and look them up."""
