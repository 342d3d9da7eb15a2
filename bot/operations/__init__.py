"""What an operator sees and does: health, metrics, and the commands for stuck work."""
