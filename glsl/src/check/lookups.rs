//! The built-in functions that read textures (section 8.7, and 3.00, section 8.8).
//!
//! There are about a hundred overloads. All follow from the parts of the name and the sampler's type.

use crate::extension::Extension;
use crate::limits::{MAX_TEXEL_OFFSET, MIN_TEXEL_OFFSET};
use crate::log::Checked;
use crate::tree::{Expr, Level, Lookup, Reading};
use crate::types::{Dimension, SamplerType, Scalar, Texel, Ty, Type};
use crate::{Stage, Version};

/// One of these functions, with all of its overloads.
pub(crate) struct Function {
    pub lookup: Lookup,
    pub extension: Option<Extension>,
    /// In version 1.00, the name says which type of sampler it takes.
    sampler: Option<Type>,
    stage: Stage,
}

pub(crate) fn find(mut name: &str, stage: Stage, version: Version) -> Option<Function> {
    let mut take = |part: &str| name.strip_prefix(part).map(|rest| name = rest).is_some();
    let is_es300 = version == Version::Es300;
    let reading = match () {
        () if is_es300 && take("texelFetch") => Reading::Fetch,
        () if is_es300 && take("textureSize") => Reading::Size,
        () if take("texture") => Reading::Sample,
        () => return None,
    };
    let sampler = match () {
        () if is_es300 => None,
        () if take("2D") => Some(Type::SAMPLER_2D),
        () if take("Cube") => Some(Type::SAMPLER_CUBE),
        () => return None,
    };
    let projects =
        reading == Reading::Sample && sampler != Some(Type::SAMPLER_CUBE) && take("Proj");
    let level = match () {
        () if reading != Reading::Sample || take("Lod") => Level::Explicit,
        () if take("Grad") => Level::Gradients,
        () => Level::Implicit,
    };
    let has_offset = is_es300 && reading != Reading::Size && take("Offset");
    let extension = (!is_es300 && take("EXT")).then_some(Extension::TextureLod);
    let exists = match level {
        _ if is_es300 => true,
        Level::Implicit => extension.is_none(),
        Level::Explicit => extension.is_some() == (stage == Stage::Fragment),
        Level::Gradients => extension.is_some(),
    };
    let lookup = Lookup { reading, projects, level, has_offset };
    (exists && name.is_empty()).then_some(Function { lookup, extension, sampler, stage })
}

impl Function {
    /// The result of the overload that takes exactly these types.
    pub(crate) fn result(&self, arguments: &[&Ty]) -> Option<Ty> {
        let [Ty::Basic(first @ Type::Sampler(sampler)), rest @ ..] = arguments else { return None };
        let mut expected = self.lookup.parameters(*sampler)?;
        // A projected point in two dimensions may have a third component that nothing reads.
        let wide = Ty::vector(Scalar::Float, 4);
        if self.lookup.projects && rest.first() == Some(&&wide) {
            expected[0] = wide;
        }
        let may_have_bias = self.stage == Stage::Fragment
            && self.lookup.level == Level::Implicit
            && (sampler.dimension, sampler.texel) != (Dimension::D2Array, Texel::Shadow);
        if may_have_bias && rest.len() > expected.len() {
            expected.push(Ty::FLOAT);
        }
        let fits = self.sampler.is_none_or(|only| only == *first)
            && expected.iter().eq(rest.iter().copied());
        fits.then(|| self.lookup.result(*sampler))
    }
}

impl Lookup {
    /// What follows the sampler, without a bias. `None` if it does not take this type of sampler.
    fn parameters(self, sampler: SamplerType) -> Option<Vec<Ty>> {
        if !self.takes(sampler) {
            return None;
        }
        let (axes, coordinates) = (sampler.dimension.axes(), sampler.dimension.coordinates());
        let mut parameters = match self.reading {
            Reading::Size => vec![Ty::INT],
            Reading::Fetch => vec![Ty::vector(Scalar::Int, coordinates), Ty::INT],
            Reading::Sample => {
                let more = u8::from(sampler.texel == Texel::Shadow) + u8::from(self.projects);
                let point = Ty::vector(Scalar::Float, coordinates + more);
                let gradient = Ty::vector(Scalar::Float, axes);
                match self.level {
                    Level::Implicit => vec![point],
                    Level::Explicit => vec![point, Ty::FLOAT],
                    Level::Gradients => vec![point, gradient.clone(), gradient],
                }
            }
        };
        parameters.extend(self.has_offset.then_some(Ty::vector(Scalar::Int, axes)));
        Some(parameters)
    }

    fn takes(self, SamplerType { dimension, texel }: SamplerType) -> bool {
        let is_shadow = texel == Texel::Shadow;
        match (self.reading, dimension) {
            (Reading::Size, _) | (Reading::Sample, Dimension::D2 | Dimension::D3) => true,
            (Reading::Fetch, _) => !is_shadow && dimension != Dimension::Cube,
            _ if self.projects || is_shadow && self.level == Level::Explicit => false,
            (_, Dimension::Cube) => !self.has_offset,
            (_, Dimension::D2Array) => {
                !(is_shadow && self.has_offset && self.level == Level::Implicit)
            }
        }
    }

    pub(crate) fn result(self, SamplerType { dimension, texel }: SamplerType) -> Ty {
        match (self.reading, dimension) {
            (Reading::Size, Dimension::Cube) => Ty::vector(Scalar::Int, 2),
            (Reading::Size, _) => Ty::vector(Scalar::Int, dimension.coordinates()),
            _ if texel == Texel::Shadow => Ty::FLOAT,
            _ => Ty::vector(texel.scalar(), 4),
        }
    }

    /// Which operand is the offset, if it has one.
    pub(crate) fn offset_at(self) -> Option<usize> {
        self.has_offset.then_some(match self.level {
            Level::Implicit => 2,
            Level::Explicit => 3,
            Level::Gradients => 4,
        })
    }

    pub(crate) fn check_offset(self, arguments: &[Expr]) -> Checked<()> {
        let Some(at) = self.offset_at() else { return Ok(()) };
        let range = f64::from(MIN_TEXEL_OFFSET)..=f64::from(MAX_TEXEL_OFFSET);
        match arguments[at].value() {
            Some(offset) if offset.iter().all(|texels| range.contains(texels)) => Ok(()),
            _ => Err(format!(
                "the offset must be a constant from {MIN_TEXEL_OFFSET} to {MAX_TEXEL_OFFSET}"
            )),
        }
    }
}
