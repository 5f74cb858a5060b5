# The shipped brain model.
network:
  backbone: conv
  widths: [32, 64, 96, 128]
  input_size: null
  fusion: bidirectional
  residual: true
text:
  encoder: sentence-transformers/all-MiniLM-L6-v2
  distil: true
scaling: median and quartiles
augmentation: robust
patch_size: 80
samples_per_case: 16
epochs: 22
batch_size: 4
optimiser: muon
learning_rate: 6.0e-3
encoder_learning_rate: 6.0e-3
fusion_learning_rate: 3.0e-4 # any faster, and its output grows until it drowns the image's
weight_decay: 0.05
warmup: 0.02
fixed_norms: 0.1
clip_gradients: 2.0
cross_entropy: 2.0
keep: last
