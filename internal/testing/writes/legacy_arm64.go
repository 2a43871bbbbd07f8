package writes

func legacy() []spelling { return nil }
