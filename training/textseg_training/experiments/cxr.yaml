paper: Ariadne's Thread (Zhong et al. 2023)
dice: pooled
maps: [opacity]
contrast: [Full, No text]
sizes:
  paper:
    settings: [epochs=100, samples_per_epoch=5696]
    baseline_width: 32
    swin_width: 48
  small:
    settings:
      - network.image_encoder=convnext_atto.d2_in1k
      - network.image_size=64
      - network.widths=[128, 64, 48, 32]
      - network.head=plain
      - text.encoder=sentence-transformers/all-MiniLM-L6-v2
      - loss_size=64
      - freeze=depthwise
      - epochs=1
      - samples_per_epoch=8000
      - batch_size=16
      - learning_rate=0.002
      - encoder_learning_rate=0.0005
      - warmup=0.05
      - cross_entropy=1
    baseline_width: 16
    swin_width: 12
rows:
  - {group: Networks, name: Full, published: 89.78}
  - {group: Networks, name: U-Net, published: 82.99, baseline: unet}
  - {group: Networks, name: U-Net++, published: 83.69, baseline: unet++}
  - {group: Networks, name: Attention U-Net, published: 82.40, baseline: attention_unet}
  - {group: Networks, name: Swin UNETR, published: 80.02, baseline: swin_unetr}
  - {group: Networks, name: LViT, published: 84.92, quoted: true}
  - {group: Guidance, name: No text, published: 84.14, settings: [network.guided_stages=0]}
  - {group: Guidance, name: 1 guided stage, published: 89.20, settings: [network.guided_stages=1]}
  - {group: Guidance, name: 2 guided stages, published: 89.63, settings: [network.guided_stages=2]}
  # A caption is "sides, number of areas, zones".
  - {group: Caption, name: Parts 1 and 2, published: 85.57, text: "^[^,]*,[^,]*"}
  - {group: Caption, name: Part 3, published: 89.81, text: "[^,]*$"}
  - {group: Data, name: 10% of the data, published: 83.12, share: 0.1}
  - {group: Data, name: 15% of the data, published: 85.03, share: 0.15}
  - {group: Data, name: 25% of the data, published: 86.38, share: 0.25}
  - {group: Data, name: 50% of the data, published: 88.21, share: 0.5}
  - {group: Data, name: U-Net++ on 10%, published: 77.06, share: 0.1, baseline: unet++}
