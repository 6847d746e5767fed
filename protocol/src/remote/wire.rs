//! Decodes what a client sends. `docs/remote-format.md` has the layout, and `remote/web/wire.js`
//! writes it. Strangers choose these bytes, so nothing here allocates by a length that they give.

use browserlab_raster::PixelSize;

use super::Hello;

/// The first byte of every message.
pub const VERSION: u8 = 1;

/// Why bytes are no message.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Malformed {
    /// It is from an older or a newer client.
    #[error("a message is in version {0} of the wire format, and this server speaks {VERSION}")]
    Version(u8),
    /// Anything else.
    #[error("a message is malformed: {0}")]
    Because(&'static str),
}

type Decoded<T> = Result<T, Malformed>;

/// One message from a client.
#[derive(Debug)]
pub enum Message<'a> {
    /// The first.
    Hello(Hello),
    /// WebGL calls.
    Calls(Batch<'a>),
    /// The last picture is on the screen, so another may come.
    Shown,
    /// Text for the others in its room.
    Share(&'a str),
    /// It is still there.
    Heartbeat,
    /// It is leaving.
    Goodbye,
}

/// Calls that were made in one task, on a canvas of one size.
#[derive(Debug)]
pub struct Batch<'a> {
    /// The number of the frame that it completes, if it does.
    pub frame: Option<u32>,
    /// The canvas's.
    pub size: PixelSize,
    /// The methods that it calls.
    pub methods: Vec<&'a str>,
    calls: Reader<'a>,
}

/// One call of a method.
#[derive(Debug)]
pub struct Call<'a> {
    /// Its place among the batch's methods.
    pub method: usize,
    /// The id that the client has given to what it returns.
    pub result: Option<u32>,
    /// In order.
    pub arguments: Vec<Argument<'a>>,
}

/// A value that script passed.
#[derive(Debug)]
pub enum Argument<'a> {
    /// `null` or `undefined`.
    Null,
    /// A boolean.
    Bool(bool),
    /// A number.
    Number(f64),
    /// What an earlier call returned, by id.
    Object(u32),
    /// A string.
    Text(&'a str),
    /// A typed array.
    Array(Element, &'a [u8]),
    /// The straight RGBA of an image, a canvas or the like.
    Image(PixelSize, &'a [u8]),
}

/// The types of array that WebGL 1 tells apart.
#[derive(Debug, Clone, Copy)]
pub enum Element {
    /// Those of any other type travel as their bytes.
    Uint8,
    /// For packed pixels.
    Uint16,
    /// For uniforms.
    Int32,
    /// For uniforms and attributes.
    Float32,
}

impl<'a> Message<'a> {
    /// Of a batch it decodes only the head.
    pub fn decode(bytes: &'a [u8]) -> Decoded<Self> {
        let mut reader = Reader(bytes);
        let version = reader.byte()?;
        if version != VERSION {
            return Err(Malformed::Version(version));
        }
        let message = match reader.byte()? {
            0 => Self::Hello(Hello { attributes: reader.byte()?, background: reader.array()? }),
            1 => return Batch::decode(reader).map(Self::Calls),
            2 => Self::Shown,
            3 => Self::Share(reader.text()?),
            4 => Self::Heartbeat,
            5 => Self::Goodbye,
            _ => return Err(Malformed::Because("there is no such kind of message")),
        };
        reader.0.is_empty().then_some(message).ok_or(Malformed::Because("it has bytes left over"))
    }
}

/// The messages in the body of a request, where each has its length before it.
pub fn split(body: &[u8]) -> impl Iterator<Item = Decoded<&[u8]>> {
    Reader(body).each(Reader::bytes)
}

impl<'a> Batch<'a> {
    fn decode(mut reader: Reader<'a>) -> Decoded<Self> {
        let (frame, size) = (reader.id()?, reader.size()?);
        let methods = (0..reader.byte()?).map(|_| reader.text()).collect::<Decoded<_>>()?;
        Ok(Self { frame, size, methods, calls: reader })
    }

    /// It ends after the first that is malformed.
    pub fn calls(&self) -> impl Iterator<Item = Decoded<Call<'a>>> {
        self.calls.each(|reader| {
            let (method, result) = (usize::from(reader.byte()?), reader.id()?);
            if method >= self.methods.len() {
                return Err(Malformed::Because("a call's method is not in the batch's list"));
            }
            let arguments = (0..reader.byte()?).map(|_| reader.argument());
            Ok(Call { method, result, arguments: arguments.collect::<Decoded<_>>()? })
        })
    }
}

#[derive(Debug, Clone, Copy)]
struct Reader<'a>(&'a [u8]);

const CUT_SHORT: Malformed = Malformed::Because("it is cut short");

impl<'a> Reader<'a> {
    fn each<T>(
        mut self,
        read: impl Fn(&mut Self) -> Decoded<T>,
    ) -> impl Iterator<Item = Decoded<T>> {
        std::iter::from_fn(move || {
            (!self.0.is_empty()).then(|| read(&mut self).inspect_err(|_| self.0 = &[]))
        })
    }

    fn array<const N: usize>(&mut self) -> Decoded<[u8; N]> {
        let (array, rest) = self.0.split_first_chunk().ok_or(CUT_SHORT)?;
        self.0 = rest;
        Ok(*array)
    }

    fn byte(&mut self) -> Decoded<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn word(&mut self) -> Decoded<u32> {
        self.array().map(u32::from_le_bytes)
    }

    /// They count from 1, and 0 is none.
    fn id(&mut self) -> Decoded<Option<u32>> {
        self.word().map(|id| (id != 0).then_some(id))
    }

    fn size(&mut self) -> Decoded<PixelSize> {
        Ok(PixelSize::new(self.word()?, self.word()?))
    }

    fn bytes(&mut self) -> Decoded<&'a [u8]> {
        let length = self.word()? as usize;
        self.0.split_off(..length).ok_or(CUT_SHORT)
    }

    fn text(&mut self) -> Decoded<&'a str> {
        str::from_utf8(self.bytes()?).map_err(|_| Malformed::Because("a text is not UTF-8"))
    }

    fn elements(&mut self, element: Element, width: usize) -> Decoded<Argument<'a>> {
        let bytes = self.bytes()?;
        let array = bytes.len().is_multiple_of(width).then_some(Argument::Array(element, bytes));
        array.ok_or(Malformed::Because("an array ends in the middle of a number"))
    }

    fn image(&mut self) -> Decoded<Argument<'a>> {
        let (size, bytes) = (self.size()?, self.bytes()?);
        let is_whole = size.is_drawable() && size.bytes() == bytes.len();
        let image = is_whole.then_some(Argument::Image(size, bytes));
        image.ok_or(Malformed::Because("an image's pixels do not match its size"))
    }

    fn argument(&mut self) -> Decoded<Argument<'a>> {
        match self.byte()? {
            0 => Ok(Argument::Null),
            1 => Ok(Argument::Bool(false)),
            2 => Ok(Argument::Bool(true)),
            3 => self.array().map(f64::from_le_bytes).map(Argument::Number),
            4 => self.word().map(Argument::Object),
            5 => self.text().map(Argument::Text),
            6 => self.elements(Element::Uint8, 1),
            7 => self.elements(Element::Uint16, 2),
            8 => self.elements(Element::Int32, 4),
            9 => self.elements(Element::Float32, 4),
            10 => self.image(),
            _ => Err(Malformed::Because("there is no such type of argument")),
        }
    }
}
