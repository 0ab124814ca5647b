"""Model tiers, verified tasks, token savings and cost control for DeepSeek Harness."""
