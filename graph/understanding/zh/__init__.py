"""Chinese addresses and sums. The sums are glossed in English, so one set of rules reads both."""
