"""Chinese values and replies. Most are glossed in English, so that one set of rules reads both."""
