"""Where labelled points come from: tables of examples and black boxes."""
