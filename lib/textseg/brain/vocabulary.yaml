# Brain terms, written as in report/language.yaml.

headings:
  preamble: sequences, protocol, contrast

findings:
  tumor: tumor, tumour, tumors, tumours, tumoral, tumoural, neoplasm, neoplasms, neoplastic,
    neoplasia, malignancy, mass, masses, lesion, lesions, space occupying lesion/lesions/mass, sol,
    focus, foci, nodule, deposit, deposits, whole tumor/tumour/lesion
  edema: edema, oedema, edematous, oedematous,
    peritumoral/peritumoural/perilesional/tumor/tumour edema/oedema,
    peritumoral/peritumoural/perilesional (t) (flair) signal/hyperintensity
  necrosis: necrosis, necrotic, tumor/tumour necrosis, necrotic (tumor/tumour) core,
    necrotic or non enhancing (tumor/tumour) core, non enhancing (tumor/tumour) core,
    nonenhancing (tumor/tumour) core
  enhancing: enhanced, enhancing, enhancement, enhances, enhance, tumor/tumour enhancement, enhancing core,
    enhancing tumor/tumour part/portion/component/core
  # request.py turns the next four into the kinds above.
  glioma: glioma, gliomas, glioblastoma, gbm, astrocytoma, oligodendroglioma, oligoastrocytoma,
    gliosarcoma, gliomatosis, hgg, lgg, dipg, glial tumor/tumour/neoplasm
  enhancing tumor: enhancing tumor/tumour, enhancing component/portion
  core: tumor/tumour core, gross tumor/tumour (volume), gtv
  non-enhancing: non enhancing, nonenhancing # denies enhancement, but not what it describes
  meningioma: meningioma, meningiomas, extra axial mass/lesion/tumor/tumour,
    extraaxial mass/lesion/tumor/tumour, dural based mass/lesion
  metastasis: metastasis, metastases, metastatic (lesion/lesions/tumor/tumour/disease/deposit), mets
  infarct: infarct, infarcts, infarction, stroke, ischemia, ischaemia,
    ischemic/ischaemic lesion/lesions
  abscess: abscess, abscesses, empyema, cerebritis, encephalitis
  resection cavity: resection/surgical/postoperative/postsurgical/operative cavity/bed,
    post operative/surgical cavity
  radiation necrosis: radiation necrosis, radionecrosis
  hemorrhage: hemorrhage, haemorrhage, hematoma, haematoma, bleed, bleeding, contusion
  hydrocephalus: hydrocephalus, ventriculomegaly
  demyelination: demyelination, multiple sclerosis, demyelinating (lesion/lesions/plaque/plaques),
    ms lesion/lesions/plaque/plaques
  small vessel disease: small vessel (ischemic/ischaemic) disease/change/changes, leukoaraiosis,
    microangiopathy, microvascular (ischemic/ischaemic) disease/change/changes,
    white matter lesions/hyperintensities/disease
  lymphoma: lymphoma
  other tumour: schwannoma, neuroma, adenoma, macroadenoma, craniopharyngioma, ependymoma,
    medulloblastoma, hemangioblastoma, pituitary/sellar mass/lesion/tumor/tumour
  vascular lesion: aneurysm, cavernoma, avm, cavernous/vascular/arteriovenous malformation
  cyst: arachnoid/colloid/pineal/epidermoid cyst

sides:
  bilateral: both (cerebral) hemispheres, bihemispheric, butterfly

places:
  - { regions: [frontal], terms: "frontal, fronto, prefrontal, precentral, orbitofrontal, premotor" }
  - { regions: [parietal], terms: "parietal, parieto, postcentral, precuneus, supramarginal" }
  - regions: [temporal]
    terms: temporal, temporo, hippocampus, hippocampal, parahippocampal, amygdala, uncus
  - { regions: [occipital], terms: "occipital, occipito, cuneus, calcarine" }
  - { regions: [insula], terms: "insula, insular, insulo, subinsular" }
  - regions: [basal ganglia]
    terms: basal ganglia, caudate, putamen, lentiform, striatum, pallidus, internal capsule
  - { regions: [thalamus], terms: "thalamus, thalamic, thalami, pulvinar" }
  - { regions: [corpus callosum], terms: "corpus callosum, callosal, splenium, genu" }
  - { regions: [cerebellum], terms: "cerebellum, cerebellar, vermis" }
  - { regions: [brainstem], terms: "brainstem, brain stem, pons, pontine, midbrain, medulla" }
  - { regions: [cerebellum, brainstem], terms: "posterior fossa" }
  - { regions: [frontal, parietal], terms: "frontoparietal, parietofrontal, perirolandic" }
  - { regions: [frontal, temporal], terms: "frontotemporal, temporofrontal" }
  - { regions: [parietal, temporal], terms: "temporoparietal, parietotemporal" }
  - { regions: [parietal, occipital], terms: "parietooccipital, parietoccipital, occipitoparietal" }
  - { regions: [temporal, occipital], terms: "temporooccipital, occipitotemporal" }
  - { regions: [frontal, insula], terms: frontoinsular }
  - { regions: [temporal, insula], terms: temporoinsular }
  - { regions: [frontal, parietal, temporal], terms: "frontotemporoparietal, frontoparietotemporal" }
  - { role: organ, usual_side: bilateral, regions: [], terms: hemispheres }
  - { side: bilateral, regions: [frontal], terms: bifrontal }
  - { side: bilateral, regions: [parietal], terms: biparietal }
  - { side: bilateral, regions: [temporal], terms: bitemporal }
  - { side: bilateral, regions: [thalamus], terms: bithalamic }

roles:
  otherwise: incidental, incidentally, separate, second, another
  course: no (evidence/sign/signs) (of) tumor/tumour/disease progression/growth
  filler: contrast enhanced, gadolinium enhanced
  preposition: limited/confined/restricted to # describes a tumour, and does not cut it
  organ: brain, cerebral, cerebrum, intracranial, intracerebral, hemisphere, lobe,
    lobes, parenchyma, mri, mr, study, exam, examination
  anatomy: ventricle, ventricles, ventricular, frontal/temporal/occipital horn/horns, midline,
    mass/compressive/compression effect/effects, space occupying effect, compression, herniation,
    shift, mls, effacement, sulci, cistern, cisterns, sinus, sinuses, frontal sinus/sinuses, mastoid,
    mastoids, orbit, orbits, skull, calvarium, scalp, bone, bones, scalp edema/oedema/mass/lesion,
    frontal/parietal/temporal/occipital bone/craniotomy/scalp, craniotomy, artery, arteries,
    flow voids, shunt, catheter, drain, burr hole, normal (appearing) (brain) tissue/tissues/parenchyma/structures,
    adjacent/surrounding/nearby normal brain,
    pituitary, atrophy, diffusion, collection,
    meningeal/dural/leptomeningeal/mucosal enhancement
  clinical: numbness, hemianopia, hemiplegia, neglect, weakness, hemiparesis, aphasia, confusion, seizures, headaches, epilepsy, vertigo,
    hyperintensity
  ordinary: leaving, legion, lesson, lessons, sore, pins
