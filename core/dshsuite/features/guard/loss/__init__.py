"""Works out what each command of a call would destroy."""
