"""Extract: proposes items with quotes, over windows and blind passes."""
