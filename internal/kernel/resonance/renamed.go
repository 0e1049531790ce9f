package resonance

// Keeping is the former name of StateFormat.
type Keeping = StateFormat
