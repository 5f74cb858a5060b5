# Chest terms, written as in report/language.yaml.

findings:
  opacity: opacity, opacities, opacification, opacifications, opacified, opaque, consolidation,
    consolidations, consolidated, consolidative, infiltrate, infiltrates, infiltration,
    infiltrations, infiltrative, pneumonia, pneumonias, pneumonic, bronchopneumonia, pneumonitis,
    pna, infection, infections, infectious, infected, ground glass, groundglass, ggo, ggos,
    airspace/alveolar/interstitial/parenchymal (lung) disease/process/changes/abnormality,
    air space disease/process/changes, shadowing, shadow, shadows, haziness, haze,
    hazy/patchy/streaky/linear/bandlike density/densities, air bronchogram/bronchograms,
    atelectasis, atelectases, atelectatic, collapse, edema, oedema, ards, covid, tb, tuberculosis,
    aspiration,
    reticulation, reticular/reticulonodular pattern/changes, fibrosis, white out, whiteout,
    increased/prominent/coarse/coarsened interstitial markings,
    interstitial prominence/thickening/pattern, nodular/rounded/masslike opacity/opacities,
    mass like opacity/opacities/consolidation
  effusion: (pleural) effusion/effusions, pleural fluid, hemothorax, haemothorax, empyema,
    hydrothorax
  pneumothorax: pneumothorax, pneumothoraces, ptx, hydropneumothorax
  nodule: nodule, nodules, granuloma, granulomas, granulomata, nodular density/densities
  mass: mass, masses, tumor, tumour, tumors, tumours, neoplasm, carcinoma, malignancy,
    metastasis, metastases
  device: tube, tubes, catheter, catheters, picc, central (venous) line, picc/ij/subclavian line,
    pacemaker, pacer, defibrillator, icd, aicd, port, drain, stent, wires, clips, device,
    devices, ett, tracheostomy, prosthesis, hardware, foreign body
  cardiomegaly: cardiomegaly, enlarged heart, heart (size) (is) (mildly/moderately) enlarged,
    cardiac enlargement, enlarged cardiac silhouette
  emphysema: emphysema, emphysematous, bulla, bullae, copd
  scarring: scar, scars, scarring
  fracture: fracture, fractures
  hernia: hernia
  congestion: congestion, (pulmonary) vascular/venous congestion
  cavity: cavity, cavitation, cavitating, cavitary, abscess
  lymphadenopathy: lymphadenopathy, adenopathy
  pleural thickening: pleural thickening/plaque/plaques

# `reach` is every zone that the place overlaps on a frontal film.
places:
  - { regions: [upper], terms: "upper, apex, apical, top, suprahilar, infraclavicular" }
  - { regions: [middle], terms: "middle, mid, midlung, midzone, midzones, perihilar, parahilar" }
  - regions: [lower]
    terms: lower, base, basal, basilar, bottom, infrahilar, supradiaphragmatic
  - { regions: [upper, middle], terms: upper two thirds }
  - { regions: [middle, lower], terms: lower two thirds }
  - { regions: [upper, middle, lower], terms: "apex to (the) base, upper to lower" }
  - { regions: [upper], reach: [upper, middle], terms: upper lobe }
  - { regions: [lower], reach: [middle, lower], terms: lower lobe }
  - { usual_side: bilateral, regions: [upper], terms: apices }
  - { usual_side: bilateral, regions: [lower], terms: bases }
  - { usual_side: bilateral, regions: [upper], reach: [upper, middle], terms: upper lobes }
  - { usual_side: bilateral, regions: [lower], reach: [middle, lower], terms: lower lobes }
  - { side: right, regions: [middle], reach: [middle, lower], terms: "middle lobe, rml" }
  - { side: left, regions: [middle], reach: [middle, lower], terms: "lingula, lingular" }
  - { side: right, regions: [upper], reach: [upper, middle], terms: rul }
  - { side: right, regions: [lower], reach: [middle, lower], terms: rll }
  - { side: left, regions: [upper], reach: [upper, middle], terms: lul }
  - { side: left, regions: [lower], reach: [middle, lower], terms: lll }
  - { side: right, regions: [upper], terms: ruz }
  - { side: right, regions: [middle], terms: rmz }
  - { side: right, regions: [lower], terms: rlz }
  - { side: left, regions: [upper], terms: luz }
  - { side: left, regions: [middle], terms: lmz }
  - { side: left, regions: [lower], terms: llz }
  - { usual_side: left, regions: [lower], terms: "retrocardiac, behind the heart" }
  - { side: bilateral, regions: [lower], terms: "bibasal, bibasilar, bi basal/basilar" }
  - { side: bilateral, regions: [upper], terms: biapical }

roles:
  organ: lung, lungs, pulmonary, chest, cardiopulmonary, hemithorax, thorax, intrathoracic,
    zone, zones, lobe, lobes, field, fields, parenchyma, cxr, study, exam, examination, film
  filler: apical/basal segment/segments # of a lobe, which places it
  anatomy: heart, cardiac, cardiomediastinal, mediastinum, mediastinal, silhouette, contour,
    contours, aorta, aortic, hilum, hila, hilar, trachea, diaphragm, hemidiaphragm,
    hemidiaphragms, pleura, pleural, costophrenic, rib, ribs, bone, bones, bony, osseous,
    skeletal, spine, vertebral, clavicle, shoulder, humerus, soft tissue/tissues, abdomen,
    abdominal, quadrant, breast, neck, chest wall, lung volume/volumes, vasculature, vascular,
    vascularity, pulmonary vasculature/vascularity/vascular/artery/arteries/vessels,
    degenerative, granulomatous, atrium, ventricle, mastectomy, lobectomy, pneumonectomy,
    thoracotomy, resection, arm, leg, soft tissue edema/oedema, compression collapse,
    subcutaneous/leg/peripheral/ankle edema/oedema, mediastinal/bony opacity,
    tract/wound/skin infection, vertebral (body) collapse, nipple/cardiac/heart/breast shadow/shadows,
    pericardial effusion, mass effect
