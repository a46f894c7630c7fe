//! Each sentence, table and plot, built once from a diagnosis. It knows nothing of where they will be drawn.
