// Package conformance holds only tests: those that need more than one stage. They
// hold the interpreter and generated code to naive oracles, every way of running a
// model to the same answers, and today's code to the files that releases wrote.
package conformance
