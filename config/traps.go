package config

// Traps lists the recipients whose mail is learned as spam.
type Traps struct {
	Recipients []string `toml:"recipients" example:"[\"trap@example.org\", \"@retired.example.org\"]" doc:"A message is learned as spam when all its envelope recipients are listed. @domain stands for a whole domain. The MTA must accept these addresses."`
}

func (t Traps) validate(v *validator) { v.requireRecipients("recipients", t.Recipients) }
