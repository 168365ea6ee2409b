//! A sigmoid multi-layer perceptron with a multi-label softmax loss, on dense or sparse rows.
