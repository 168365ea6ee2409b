//! A streaming ARFF reader and writer, with Mulan XML and MEKA labels.
