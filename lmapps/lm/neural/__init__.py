"""The neural n-gram model (Bengio et al. 2003). Only its training needs PyTorch."""
