"""Word2Vec, the sentence encoder, nearest neighbours and the graph of documents."""
