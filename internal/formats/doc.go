// Package formats keeps data as each released format stored it, with a test that opens it and checks every
// value. It has no code. The samples never change: a later format adds a folder, and must still pass these.
package formats
