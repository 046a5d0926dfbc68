// Package transfer is the one data mover. It fetches documents with their leaves, histories and attachments (Reader),
// writes revisions as they are (Writer), and keeps what grows with their number on temporary disk (Index).
//
// Both directions keep several requests in flight, since the server is far away. Each request
// has as many documents as the client's pace allows, and fewer once that was too much for the server.
package transfer
