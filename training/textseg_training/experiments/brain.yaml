paper: TextBraTS (Shi et al. 2025)
dice: per case
maps: [whole_tumor, core, enhancing]
contrast: [Full, No text]
sizes:
  paper:
    settings: [epochs=200]
    baseline_width: 32
    swin_width: 48
  small: # Swin is too slow on a CPU for every row. This U-Net has the same 4 x 4 x 4 bottleneck.
    settings:
      - network.backbone=conv
      - network.widths=[16, 32, 64, 96]
      - network.input_size=64
      - text.encoder=sentence-transformers/all-MiniLM-L6-v2
      - epochs=1
      - samples_per_epoch=800
      - optimiser=muon
      - learning_rate=0.008
      - encoder_learning_rate=0.008
      - warmup=0.05
      - cross_entropy=1
    baseline_width: 8
    swin_width: 12
    swin_window: 4
rows:
  - {group: Networks, name: Full, published: 85.3}
  - {group: Networks, name: 3D U-Net, published: 83.1, baseline: unet}
  - {group: Networks, name: SegResNet, published: 83.8, baseline: segresnet}
  - {group: Networks, name: DynUNet, published: 84.1, baseline: dynunet} # published: nnU-Net
  - {group: Networks, name: SwinUNETR, published: 83.8, baseline: swin_unetr}
  - {group: Networks, name: NestedFormer, published: 84.1, quoted: true}
  - {group: Fusion, name: No text, published: 83.8, settings: [network.fusion=none]}
  - {group: Fusion, name: Dot-sum fusion, published: 81.6, settings: [network.fusion=dot_sum]}
  - {group: Fusion, name: One-way attention, published: 84.8, settings: [network.fusion=one_way]}
  - {group: Text, name: Location only, published: 84.6, settings: [text_kind=location]}
  - {group: Text, name: Features only, published: 84.6, settings: [text_kind=features]}
  - {group: Text, name: Untemplated text, published: 84.6, quoted: true}
