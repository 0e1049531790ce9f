package fuzzy

// Place is the former name of RuleBase.
type Place = RuleBase
