"""What the graphs work with: orders, policy, the ledger and knowledge."""
