"""From the texts of documents to their perplexities."""
